"""What each sprite class does on its update: one kernel for each `rule` in `vgdl.classes`."""
