//! Local closures.

same_as_rust! {
    fn closures_borrow_or_copy(n: i32 = [1, 5]) -> [i32; 4] {
        let mut base = n;
        let copied = move |x: i32| x + base;
        let mut counter = move || { base += 1; base };
        base *= 10;
        let mut bump = |by| { base += by; base };
        let bumped = bump(1) * 1000 + bump(2);
        [copied(0), bumped, counter() * 100 + counter(), base]
    }

    fn a_copy_of_a_closure_has_its_own_state(n: i32 = [1]) -> [i32; 3] {
        let mut count = n;
        let mut next = move |by: i32| { count += by; count };
        let mut twin = next;
        [next(1) + next(1), twin(10), (0..3).map(next).sum::<i32>() * 100 + next(0)]
    }

    fn return_leaves_only_the_closure(n: i32 = [-4, 4]) -> i32 {
        let clamp = |x: i32| -> i32 {
            for limit in [1, 3] {
                if x < limit { return limit; }
            }
            x
        };
        let twice = |x| clamp(clamp(x) * 2);
        twice(n) + twice(2)
    }

    fn arguments_are_values(n: i32 = [3]) -> [i32; 2] {
        let mut list = [n, 1];
        let change = |mut copy: [i32; 2], (a, b): (i32, i32)| { copy[0] = a * b; copy[0] + copy[1] };
        list[1] = change(list, (n, 2));
        list.map(|x| x * 2)
    }
}

same_as_rust! {
    fn a_clone_has_its_own_captures(start: i32 = [3]) -> [i32; 4] {
        let mut count = start;
        let mut next = move || { count += 1; count };
        let mut other = next.clone();
        next();
        let running = (0..3).map(move |i| { count += i; count });
        [other(), next(), running.clone().sum(), running.sum()]
    }
}
