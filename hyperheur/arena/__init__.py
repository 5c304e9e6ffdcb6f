"""Refereed games, and what they leave behind."""
