((function_call name: (identifier) @_function arguments: (arguments . (string content: (_) @module) .)) @import
  (#any-of? @_function "require" "dofile"))

[(function_declaration) (assignment_statement) (field value: (function_definition))] @read.definitions
(function_definition) @scope.function

[(if_statement) (elseif_statement) (for_statement) (while_statement) (repeat_statement) "and" "or"] @branch
