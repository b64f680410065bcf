def interpolation_split(years, step):
    train, val = [], []
    for rank, (year, i) in enumerate(sorted((year, i) for i, year in enumerate(years))):
        if rank > 0 and rank % step == 0:
            val.append(i)
        else:
            train.append(i)
    return train, val
