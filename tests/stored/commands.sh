# Every command in the manual of version 0.1.0.
gdanim render sgd --out sgd.mp4
gdanim render msgd --data study.csv --out study.gif --max-size 2MB  # your own table; this one is in examples/
gdanim render adam --surface "x^2 + 10*y^2" --view 3d
gdanim compare gd sgd msgd                                          # on one budget of rows seen
gdanim compare gd:lr=0.05 gd:lr=0.4 gd:lr=0.6 --surface ravine
gdanim ridge                                                        # why an L2 term helps
gdanim list
gdanim compare sgd sgd:schedule=cosine
gdanim compare gd gd:scale=false --data study.csv
gdanim compare adam:hidden=4 adam:hidden=8,8,lr=0.02 --data moons
gdanim render momentum --surface rosenbrock --view 3d
gdanim render gd --surface himmelblau --starts 12
gdanim render adam --surface "sin(3x) + x^2/4 + y^2" --start 2,1 --window -4,4,-2,2
gdanim render momentum --surface ravine --explain
gdanim render msgd --data study.csv
gdanim render gd --data study.csv --features "hours studied" --target result
gdanim render adam --data moons --hidden 8,8 --holdout 0.3
gdanim render gd --duration 8 --surface parabola --explain --title 'One step at a time'
gdanim compare gd:lr=0.05 gd:lr=0.4 gd:lr=0.6 --duration 8 --surface ravine --title 'Too small, about right, too large'
gdanim render msgd --duration 8 --data line --title 'Fitting a line'
gdanim compare gd sgd msgd --duration 8 --title 'Batch, stochastic and minibatch, on one budget'
gdanim render msgd --duration 8 --data study.csv --title 'Your own data'
gdanim compare gd momentum adagrad rmsprop adam --duration 8 --surface beale --view 3d --title 'Five optimisers, one valley'
gdanim render gd --duration 8 --surface himmelblau --starts 16 --steps 50 --title 'The start decides the minimum'
gdanim render adam --duration 8 --data spiral --steps 800 --theme dark --title 'A small network learns a spiral'
gdanim render adam --duration 8 --data wave --holdout 0.5 --batch-size 20 --steps 4000 --title Overfitting
gdanim ridge --duration 8 --title 'An L2 term makes a collinear regression solvable'
gdanim compare gd:l2=0 gd:l2=0.5 --duration 8 --data collinear --starts 5 --title 'With a penalty, every start agrees'
gdanim render sgd --out sgd.mp4 --out sgd.gif --out sgd.csv
gdanim render gd --at 0,10,last --out steps.pdf
gdanim render sgd --max-size 1MB --out sgd.gif
gdanim batch course.toml --jobs 2
gdanim ridge
gdanim ridge --correlation 0.99 --lambda 0..10
gdanim ridge --data longley --explain
gdanim ridge --data wide --out wide.csv
gdanim compare gd:l2=0 gd:l2=0.5 --data collinear --starts 5
