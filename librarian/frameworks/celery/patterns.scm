; An entry of Celery's beat schedule.
((dictionary (pair key: (string) @_key value: (string) @part.target)) @site
  (#match? @_key "^[\"']task[\"']$") (#set! site "queued") (#set! operation "scheduled"))
