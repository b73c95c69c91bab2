"""Result objects that are too long to stand in their chapters, which still export them."""
