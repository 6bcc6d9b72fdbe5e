"""The checker: one folder for each topic, and in it one small file for each rule."""
