# It returns boolean masks.
def extrapolation_split(years, last_train_year):
    return years <= last_train_year, years > last_train_year
