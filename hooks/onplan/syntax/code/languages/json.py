"""JSON, in which only the spacing between tokens is free."""

import tree_sitter_json

from onplan.syntax.code.language import Language, verbatim

JSON = Language(tree_sitter_json.language, comments={"comment"}, strings={"string"}, leaves={"string": verbatim})
