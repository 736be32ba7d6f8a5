# Replaces Debian's, which writes a key file as it loads. The settings come from site.py.
