"""Each matcher takes a `Question` and the `Knowledge`, and yields `Evidence`. None decides what is shown."""
