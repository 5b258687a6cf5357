"""Works out a plan's checks on a set of files. The rules and `lint` both come here, so they cannot disagree."""
