"""`onplan review`: what is proven of each task in a range, and which changed lines its plan did not dictate.

Its promise is that a changed line which it leaves out really was given by the plan. In doubt, a line is to be read.
"""
