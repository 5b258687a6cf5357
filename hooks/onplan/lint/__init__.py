"""`onplan lint`: what is wrong with a plan, before anyone works from it."""
