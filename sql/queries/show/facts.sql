SELECT * FROM {map} AS whole_row WHERE subject IN ($id, $other) ORDER BY subject <> $id, {order}, whole_row LIMIT $most
