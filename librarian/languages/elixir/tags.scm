; Everything in Elixir is a call, so syntax.py reads the definitions.

((call target: (identifier) @_name) @import (#any-of? @_name "alias" "import" "require" "use"))
((call target: (identifier) @_name (arguments)) @read.definitions
  (#match? @_name "^(def(p|macrop?|guardp?|delegate|module|protocol|impl|struct|exception)?|test)$"))
(unary_operator operator: "@" operand: (call (arguments))) @read.attributes

((call target: (identifier) @_name) @branch (#any-of? @_name "if" "unless" "for" "with"))
(_ (stab_clause) . (stab_clause) @branch)
["&&" "||" "and" "or"] @branch
