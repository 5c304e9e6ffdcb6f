"""The built-in templates. They use only `hyperheur.plugin`, and are loaded as a user's file is."""
