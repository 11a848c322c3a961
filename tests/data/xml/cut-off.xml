log <1
<a><b c="d">text</b><b c="