((class_declaration
  name: (_) @_class body: (_ (property_declaration (property_element name: (_) @_name default_value: (array_creation_expression . (array_element_initializer))) @site)))
  (#match? @_class "Csrf") (#eq? @_name "$except") (#set! site "unsafe") (#set! category "CSRF check off"))
