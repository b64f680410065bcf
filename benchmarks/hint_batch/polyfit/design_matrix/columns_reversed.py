def design_matrix(x, degree):
    rows = []
    for v in x:
        row = []
        for p in range(degree + 1):
            row.insert(0, v**p)
        rows.append(row)
    return rows
