import matplotlib.pyplot as plt


def error_curves(x_train, y_train, x_test, y_test, degrees):
    tr=[];te=[]
    for d in degrees:
        w=fit_poly(x_train,y_train,d)
        tr.append(rmse(y_train,predict(w,x_train)))
        te.append(rmse(y_test,predict(w,x_test)))
    plt.figure(figsize=(6,4))
    plt.plot(degrees,tr,'o-',label='train')
    plt.plot(degrees,te,'o-',label='test')
    plt.xlabel('degree'); plt.legend()
    plt.show()
    return tr,te
