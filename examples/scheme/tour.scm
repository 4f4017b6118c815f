; Each top-level expression prints its value.

(define (adder n) (lambda (x) (+ x n)))
((adder 40) 2)

; Tail calls take no space.
(define (sum n total) (if (= n 0) total (sum (- n 1) (+ total n))))
(sum 1000 0)

; A continuation leaves a loop early...
(define (each f items)
  (if (null? items) #f (begin (f (car items)) (each f (cdr items)))))
(call/cc (lambda (return)
  (each (lambda (x) (if (< x 0) (return x) #f)) (list 3 -7 5))))

; ...and can be resumed after its call has returned.
(let ((state (call/cc (lambda (k) (cons k 0)))))
  (if (< (cdr state) 3) ((car state) (cons (car state) (+ (cdr state) 1))) (cdr state)))

; `par` evaluates two expressions in parallel, and gives a pair.
(define (fib n)
  (if (< n 2) n
      (let ((both (par (fib (- n 1)) (fib (- n 2)))))
        (+ (car both) (cdr both)))))
(par (fib 15) (list #t (list) fib))
