"""The Python API: the object that `citewalk.open` and `citewalk.connect` return."""
