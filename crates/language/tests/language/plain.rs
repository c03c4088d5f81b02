//! A second, naive definition of the list language: call-by-name on trees, sharing no code.

use std::cell::Cell;
use std::rc::Rc;

use dreamcoder_language::{Json, Term};

#[derive(Clone)]
enum Plain<'a> {
    Data(Json),
    Function(Rc<dyn Fn(Lazy<'a>) -> Outcome<'a> + 'a>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stop {
    Failed,
    TooLong,
}

type Outcome<'a> = Result<Plain<'a>, Stop>;
type Lazy<'a> = Rc<dyn Fn() -> Outcome<'a> + 'a>;

pub fn run(program: &Term, input: &Json) -> Result<Json, Stop> {
    let fuel = Cell::new(3_000);
    call(&evaluate(program, &[], &fuel)?, &[input])
}

fn evaluate<'a>(term: &'a Term, scope: &[Lazy<'a>], fuel: &'a Cell<u32>) -> Outcome<'a> {
    fuel.set(fuel.get().checked_sub(1).ok_or(Stop::TooLong)?);
    let (head, arguments) = term.spine();
    let delay = |argument: &'a Term| -> Lazy<'a> {
        let scope = scope.to_vec();
        Rc::new(move || evaluate(argument, &scope, fuel))
    };
    let function = match head {
        Term::Variable(index) => scope[scope.len() - 1 - *index as usize]()?,
        Term::Invention(invention) => evaluate(invention.body(), &[], fuel)?,
        Term::Lambda(body) => {
            let scope = scope.to_vec();
            Plain::Function(Rc::new(move |argument| {
                evaluate(body, &[&scope[..], &[argument]].concat(), fuel)
            }))
        }
        Term::Primitive(primitive) if primitive.name() == "if" => {
            let holds = data(delay(&arguments[0])()?) == true;
            return delay(&arguments[if holds { 1 } else { 2 }])();
        }
        Term::Primitive(primitive) => {
            let values: Vec<_> =
                arguments.iter().map(|argument| delay(argument)()).collect::<Result<_, _>>()?;
            return operate(primitive.name(), &values).map(Plain::Data);
        }
        Term::Apply(..) => unreachable!(),
    };
    arguments.iter().try_fold(function, |function, argument| apply(&function, delay(argument)))
}

fn apply<'a>(function: &Plain<'a>, argument: Lazy<'a>) -> Outcome<'a> {
    let Plain::Function(function) = function else { panic!("not a function") };
    function(argument)
}

fn call(function: &Plain<'_>, arguments: &[&Json]) -> Result<Json, Stop> {
    let result = arguments.iter().try_fold(function.clone(), |function, &argument| {
        let argument = argument.clone();
        apply(&function, Rc::new(move || Ok(Plain::Data(argument.clone()))))
    });
    result.map(data)
}

fn data(value: Plain<'_>) -> Json {
    let Plain::Data(json) = value else { panic!("not data") };
    json
}

fn operate(name: &str, values: &[Plain<'_>]) -> Result<Json, Stop> {
    let json = |i: usize| data(values[i].clone());
    let int = |i: usize| i128::from(json(i).as_i64().unwrap());
    let list = |i: usize| json(i).as_array().unwrap().clone();
    let exact = |n: i128| {
        (-1 << 62..1 << 62).contains(&n).then(|| Json::from(n as i64)).ok_or(Stop::Failed)
    };
    Ok(match name {
        "0" => 0.into(),
        "1" => 1.into(),
        "+" => exact(int(0) + int(1))?,
        "-" => exact(int(0) - int(1))?,
        "*" => exact(int(0) * int(1))?,
        "mod" if int(1) != 0 => exact(int(0) % int(1))?,
        "gt?" => (int(0) > int(1)).into(),
        "eq?" => (int(0) == int(1)).into(),
        "is-prime" => (int(0) > 1 && (2..=int(0).isqrt()).all(|d| int(0) % d != 0)).into(),
        "is-square" if int(0) >= 0 => {
            ((int(0) as f64).sqrt().round().powi(2) == int(0) as f64).into()
        }
        "empty" => Json::Array(vec![]),
        "cons" => [vec![json(0)], list(1)].concat().into(),
        "car" if !list(0).is_empty() => list(0)[0].clone(),
        "cdr" if !list(0).is_empty() => list(0)[1..].into(),
        "empty?" => list(0).is_empty().into(),
        "length" => list(0).len().into(),
        "index" if (0..list(1).len() as i128).contains(&int(0)) => list(1)[int(0) as usize].clone(),
        "range" if int(0) > 100 => return Err(Stop::TooLong),
        "range" => (0..int(0) as i64).collect(),
        "map" => list(1).iter().map(|x| call(&values[0], &[x])).collect::<Result<_, _>>()?,
        "fold" => {
            list(0).iter().rev().try_fold(json(1), |total, x| call(&values[2], &[x, &total]))?
        }
        "unfold" => {
            let (mut seed, mut results) = (json(0), Vec::new());
            while call(&values[1], &[&seed])? == false {
                results.push(call(&values[2], &[&seed])?);
                seed = call(&values[3], &[&seed])?;
                if results.len() > 12 {
                    return Err(Stop::TooLong);
                }
            }
            results.into()
        }
        _ => return Err(Stop::Failed),
    })
}
