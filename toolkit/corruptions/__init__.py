"""Bad photos, made from good ones: to learn the picture checks from, and to judge them."""
