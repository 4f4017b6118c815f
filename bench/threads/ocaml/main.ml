(* The programs of the parent folder that use effects. The argument names one. *)
open Effect
open Effect.Deep

type _ Effect.t += Get : int Effect.t | Put : int -> unit Effect.t | Label : int -> unit Effect.t | Yield : unit Effect.t

let state () =
  let rec count total = match perform Get with 0 -> total | n -> perform (Put (n - 1)); count (total + n) in
  let state = ref 10_000_000 in
  try count 0 with
  | effect Get, k -> continue k !state
  | effect (Put n), k -> state := n; continue k ()

type tree = Leaf | Node of tree * int * tree
type position = Start | After of (unit, int option) continuation | Finished

let tree_generator () =
  let rec build depth = if depth = 0 then Leaf else let child = build (depth - 1) in Node (child, depth, child) in
  let rec walk = function Leaf -> () | Node (left, label, right) -> walk left; perform (Label label); walk right in
  let position = ref Start in
  let next () =
    let current = !position in
    position := Finished;
    match current with
    | Start -> (try walk (build 24); None with effect (Label label), k -> position := After k; Some label)
    | After k -> continue k ()
    | Finished -> None
  in
  let rec sum total = match next () with None -> total | Some label -> sum (total + label) in
  sum 0

let cooperative () =
  let front = ref [] and back = ref [] and turns = ref 0 in
  let enqueue job = back := job :: !back in
  let rec next () =
    match !front, !back with
    | [], [] -> ()
    | [], later -> front := List.rev later; back := []; next ()
    | job :: rest, _ -> front := rest; job ()
  in
  let start job = try job () with effect Yield, k -> enqueue (fun () -> continue k ()); next () in
  let rec job n = if n > 0 then (incr turns; perform Yield; job (n - 1)) in
  for _ = 1 to 1000 do enqueue (fun () -> start (fun () -> job 10000)) done;
  while !front != [] || !back != [] do next () done;
  !turns

let () =
  let programs = ["state", state; "tree-generator", tree_generator; "cooperative", cooperative] in
  Printf.printf "%d\n" (List.assoc Sys.argv.(1) programs ())
