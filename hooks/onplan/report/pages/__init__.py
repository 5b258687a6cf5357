"""The pages of `audit` and `review`. Each is one file that needs no network."""
