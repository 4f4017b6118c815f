// The programs of the parent folder that use threads. The argument names one.
package main

import (
	"fmt"
	"os"
)

func pingPong() int {
	ping, pong := make(chan int), make(chan int)
	go func() {
		for {
			pong <- <-ping + 1
		}
	}()
	n := 0
	for n != 3000000 {
		ping <- n
		n = <-pong
	}
	return n
}

func ring() int {
	result := make(chan int)
	var channels [503]chan int
	for i := range channels {
		channels[i] = make(chan int)
	}
	for i := range channels {
		go func(id int, source, target chan int) {
			for n := <-source; n != 0; n = <-source {
				target <- n - 1
			}
			result <- id
		}(i+1, channels[i], channels[(i+1)%503])
	}
	channels[0] <- 5000000
	return <-result
}

func gather(numbers chan int, count int) int {
	sum := 0
	for ; count > 0; count-- {
		sum += <-numbers
	}
	return sum
}

func spawn() int {
	numbers := make(chan int)
	for i := 0; i < 1000000; i++ {
		go func(n int) { numbers <- n }(i)
	}
	return gather(numbers, 1000000)
}

func selecting() int {
	left, right, merged := make(chan int), make(chan int), make(chan int)
	produce := func(target chan int) {
		for i := 0; i < 1000000; i++ {
			target <- i
		}
	}
	go produce(left)
	go produce(right)
	go func() {
		for {
			select {
			case n := <-left:
				merged <- n
			case n := <-right:
				merged <- 2 * n
			}
		}
	}()
	return gather(merged, 2000000)
}

func main() {
	programs := map[string]func() int{"ping-pong": pingPong, "ring": ring, "spawn": spawn, "select": selecting}
	fmt.Println(programs[os.Args[1]]())
}
