"""`onplan review` as text, Markdown and JSON. `outline` has what those and the page all say, in the same words."""
