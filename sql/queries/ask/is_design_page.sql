SELECT count(*) > 0 FROM records WHERE path = $path AND kind = 'design'
