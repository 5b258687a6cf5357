"""Setting onplan up in a repository, and checking that it will run."""
