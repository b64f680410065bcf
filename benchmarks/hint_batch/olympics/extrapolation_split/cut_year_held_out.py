def extrapolation_split(years, last_train_year):
    parts = {True: [], False: []}
    for i, year in enumerate(years.tolist()):
        parts[year < last_train_year].append(i)
    return parts[True], parts[False]
