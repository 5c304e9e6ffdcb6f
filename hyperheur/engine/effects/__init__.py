"""One kernel for each effect in `vgdl.effects`. Each returns how many times its scoreChange is due."""
