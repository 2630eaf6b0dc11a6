((assignment
  left: (subscript value: (attribute attribute: (identifier) @_table) subscript: (string) @part.name)
  right: [(identifier) (attribute)] @part.target) @site
  (#any-of? @_table "filters" "globals" "tests") (#set! site "template_function"))
