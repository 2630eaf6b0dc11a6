; A component is called by its element. Names in lower case are HTML.

((jsx_opening_element name: (_) @call) (#not-match? @call "^[a-z][^.]*$"))
((jsx_self_closing_element name: (_) @call) (#not-match? @call "^[a-z][^.]*$"))
(jsx_opening_element name: (_) @ignore)
(jsx_self_closing_element name: (_) @ignore)
(jsx_closing_element name: (_) @ignore)
