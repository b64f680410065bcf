import numpy as np


def design_matrix(x, degree):
    rows=[]
    for v in x:
        row=[]
        for p in range(0,degree+1):
            row.append(float(v)**p)
        rows.append(row)
    print(rows)
    return rows

assert design_matrix(np.array([2.,3.]),2)==[[1,2,4],[1,3,9]]
print("works!!")
