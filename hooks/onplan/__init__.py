"""Git hooks that hold each commit to its Markdown plan.

The public Python surface is `onplan.__version__`, `onplan.cli.main` and `onplan.cli.run`. The rest may change.
"""

__version__ = "0.8.0"
