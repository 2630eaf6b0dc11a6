-- step: every map
-- blocking: no
-- description: Each map row has a subject, non-empty evidence, a valid confidence and a list of defeaters.
SELECT subject, evidence, confidence
FROM {map}
WHERE (
    subject <> '' AND len(evidence) > 0 AND defeaters IS NOT NULL
    AND len([e FOR e IN evidence IF if(e.kind = 'span', e.path, e.ref) <> '']) = len(evidence)
    AND CASE confidence.kind
        WHEN 'deterministic' THEN confidence.value = 1
        WHEN 'measured' THEN confidence.value BETWEEN 0 AND 1 AND confidence.samples > 0 AND confidence.dataset <> ''
        WHEN 'derived' THEN confidence.value BETWEEN 0 AND 1 AND confidence.formula <> ''
        WHEN 'bounded' THEN confidence.low BETWEEN 0 AND confidence.high AND confidence.high <= 1 AND confidence.basis <> ''
        WHEN 'absent' THEN confidence.value IS NULL AND confidence.reason <> ''
    END
) IS NOT TRUE
