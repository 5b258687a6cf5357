"""Git hooks that hold each commit to its Markdown plan.

The public Python surface is `onplan.__version__` and `onplan.cli.main`. Everything else may change.
"""

__version__ = "0.1.0"
