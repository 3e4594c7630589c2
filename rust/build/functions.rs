//! Writes the array functions from the library's tables. For the row
//!
//! ```text
//! CUTWATER_FUNCTION(sort, 1, "array array, int axis=-1")
//! ```
//!
//! it writes `ops::sort(&array)`, the method `array.sort()`, and `call::sort(&array)`, which gives a `Sort`
//! with the methods `axis`, `on` and `run`.

/// These run the caller's own device code.
const UNSAFE: &[&str] = &["elementwise"];
const PROMISE: &str = "\n\n# Safety\n\nThe code touches no memory but its own variables, and does nothing that \
                       CUDA leaves undefined, for any element of the operands.";

struct Parameter {
    name: String,
    kind: String,
    default: Option<String>,
}

struct Function {
    name: String,
    results: i32,
    parameters: Vec<Parameter>,
    /// What the table says of its group.
    note: String,
}

impl Parameter {
    fn parse(text: &str) -> Parameter {
        let (kind, rest) = text.split_once(' ').expect("a parameter has a type and a name");
        let (name, default) = rest.split_once('=').map_or((rest, None), |(name, value)| (name, Some(value)));
        Parameter { name: name.into(), kind: kind.into(), default: default.map(Into::into) }
    }

    /// Its type in Rust, and the expression that makes a `Value` of `$`.
    fn translation(&self) -> (&'static str, &'static str) {
        match self.kind.as_str() {
            "array" => ("&'a Array", "$.into_value()"),
            "arrays" => {
                ("impl IntoIterator<Item = &'a Array>", "Value::list($.into_iter().map(Operand::into_value))")
            }
            "operand" => ("impl Operand<'a>", "$.into_value()"),
            "operands" => (
                "impl IntoIterator<Item: Operand<'a>>",
                "Value::list($.into_iter().map(Operand::into_value))",
            ),
            "number" => ("impl Number", "$.into_value()"),
            "numbers" => ("&[impl Number]", "Value::list($.iter().map(|number| number.into_value()))"),
            "int" if self.name == "device" => ("Device", "$.0.into_value()"),
            "int" => ("impl Integer", "$.to_i64().into_value()"),
            "ints" => ("impl Ints", "Value::integers($.to_integers())"),
            "real" => ("f64", "$.into_value()"),
            "bool" => ("bool", "$.into_value()"),
            "dtype" => ("DType", "$.raw().into_value()"),
            "text" if self.name == "path" => {
                ("impl AsRef<Path>", "Value::text($.as_ref().as_os_str().as_encoded_bytes())")
            }
            "text" => ("&str", "Value::text($)"),
            "order" => ("impl Into<Order>", "$.into().into_value()"),
            "source" => ("impl Into<Source<'a>>", "$.into().into_value()"),
            "generator" => ("&'a Generator", "$.as_value()"),
            "indices" => ("&[Index<'a>]", "Value::list($.iter().map(|index| index.into_value()))"),
            kind => {
                panic!("functions.def has a new type, `{kind}`. Translate it in rust/build/functions.rs.")
            }
        }
    }

    fn declaration(&self) -> String {
        format!("r#{}: {}", self.name, self.translation().0)
    }

    fn value(&self) -> String {
        self.translation().1.replace('$', &format!("r#{}", self.name))
    }
}

fn join<'a>(
    parameters: impl IntoIterator<Item = &'a Parameter>,
    each: impl Fn(&Parameter) -> String,
) -> String {
    parameters.into_iter().map(each).collect::<Vec<_>>().join(", ")
}

impl Function {
    fn required(&self) -> impl Iterator<Item = &Parameter> {
        self.parameters.iter().filter(|parameter| parameter.default.is_none())
    }

    /// The type that it gives, and the method of `Call` that gives that.
    fn result(&self) -> (String, &'static str) {
        match self.results {
            0 => ("()".into(), "none"),
            1 => ("Array".into(), "one"),
            -1 => ("Vec<Array>".into(), "any"),
            count => (format!("[Array; {count}]"), "several"),
        }
    }

    /// Its documentation, and its declaration up to the parameters.
    fn opening(&self, remark: &str) -> String {
        let shown = join(&self.parameters, |parameter| match &parameter.default {
            Some(default) => format!("{}={default}", parameter.name),
            None => parameter.name.clone(),
        });
        let (keyword, promise) = if UNSAFE.contains(&&*self.name) { ("unsafe", PROMISE) } else { ("", "") };
        let doc = format!("`{}({shown})`{remark}.\n\n{}{promise}", self.name, self.note);
        format!("#[doc = {doc:?}]\npub {keyword} fn r#{}<'a>", self.name)
    }

    /// A function that runs at once. With a receiver, it is a method.
    fn direct(&self, receiver: bool) -> String {
        let skipped = usize::from(receiver);
        let (own, own_name) = if receiver { ("&'a self, ", "self, ") } else { ("", "") };
        let declarations = join(self.required().skip(skipped), Parameter::declaration);
        let names = join(self.required().skip(skipped), |parameter| format!("r#{}", parameter.name));
        let mut start = format!("crate::call::r#{}({own_name}{names})", self.name);
        if UNSAFE.contains(&&*self.name) {
            start = format!("// SAFETY: The caller promises the same.\nunsafe {{ {start} }}");
        }
        let opening =
            self.opening(&format!(", to which [`call::{0}`](crate::call::{0}) gives options", self.name));
        format!(
            "{opening}({own}{declarations}) -> Result<{}> {{ let call = \n{start}; call.run() }}\n",
            self.result().0
        )
    }

    fn builder(&self) -> String {
        let (name, count, (result, finish)) = (&self.name, self.parameters.len(), self.result());
        let builder: String = name.split('_').map(|word| word[..1].to_uppercase() + &word[1..]).collect();
        let declarations = join(self.required(), Parameter::declaration);
        let values = join(&self.parameters, |parameter| match parameter.default {
            Some(_) => "Value::null()".into(),
            None => parameter.value(),
        });
        let mut options = String::new();
        for (position, parameter) in self.parameters.iter().enumerate() {
            let Some(default) = &parameter.default else { continue };
            let (option, declaration, value) = (&parameter.name, parameter.declaration(), parameter.value());
            options += &format!(
                "/// In place of `{default}`.
                pub fn r#{option}(mut self, {declaration}) -> Self {{ self.0.values[{position}] = {value}; self }}\n"
            );
        }
        let opening = self.opening("");
        format!(
            "{opening}({declarations}) -> {builder}<'a> {{
                {builder}(super::Call {{ name: c\"{name}\", values: [{values}], stream: None }})
            }}
            /// A call of `{name}` that has not run yet.
            #[must_use = \"a call does nothing until `run`\"]
            pub struct {builder}<'a>(super::Call<'a, {count}>);
            impl<'a> {builder}<'a> {{
                {options}
                /// Works on `stream` and its device, and not on this thread's current ones.
                pub fn on(mut self, stream: &'a Stream) -> Self {{ self.0.stream = Some(stream); self }}
                /// Makes the call.
                pub fn run(self) -> Result<{result}> {{ self.0.{finish}() }}
            }}\n"
        )
    }
}

fn parse_operations(table: &str) -> impl Iterator<Item = Function> {
    table.lines().filter_map(|line| line.strip_prefix("CUTWATER_OPERATION(")).map(|row| {
        let fields: Vec<_> = row.split(", ").collect();
        let arity = fields[1].parse().expect("an operation's second field is its arity");
        let parameters =
            ["operand a", "operand b", "operand c"][..arity].iter().map(|text| Parameter::parse(text));
        let note = "It works on each element. Operands broadcast and promote as the Array API standard says.";
        Function { name: fields[0].into(), results: 1, parameters: parameters.collect(), note: note.into() }
    })
}

fn parse_functions(table: &str) -> Vec<Function> {
    let (mut functions, mut note) = (Vec::new(), String::new());
    for line in table.lines() {
        if line.is_empty() {
            note = "The C++ headers describe it:".into();
        } else if let Some(comment) = line.strip_prefix("//") {
            note += comment;
        } else if let Some(row) = line.strip_prefix("CUTWATER_FUNCTION(") {
            let fields: Vec<_> = row.splitn(3, ", ").collect();
            functions.push(Function {
                name: fields[0].into(),
                results: fields[1].parse().expect("a function's second field is its number of results"),
                parameters: fields[2].trim_matches(['"', ')']).split(", ").map(Parameter::parse).collect(),
                note: note.clone(),
            });
        }
    }
    functions
}

/// The source of the modules `ops` and `call`, and of the methods of `Array` and `Generator`.
pub fn generate(operations: &str, functions: &str) -> String {
    let operations: Vec<_> = parse_operations(operations).collect();
    let functions = parse_functions(functions);
    let all = || operations.iter().chain(&functions);
    let first_is =
        |kind: &'static str| functions.iter().filter(move |function| function.parameters[0].kind == kind);
    let direct: String = all().map(|function| function.direct(false)).collect();
    let builders: String = all().map(Function::builder).collect();
    let of_arrays: String =
        operations.iter().chain(first_is("array")).map(|function| function.direct(true)).collect();
    let of_generators: String = first_is("generator").map(|function| function.direct(true)).collect();
    let imports = "#![allow(unused_imports, clippy::needless_lifetimes, clippy::extra_unused_lifetimes)]
        use std::path::Path;
        use crate::{Array, DType, Device, Generator, Index, Integer, Ints, Number, Operand, Order, Result};
        use crate::{Source, Stream, Value};";
    format!(
        "/// Every array function, with its required parameters, on this thread's current stream.
        pub mod ops {{ {imports} {direct} }}
        /// Every array function, with its optional parameters and its stream as methods:
        /// `call::sum(&x).axes(0).on(&stream).run()`.
        pub mod call {{ {imports} {builders} }}
        mod methods {{ {imports} impl Array {{ {of_arrays} }} impl Generator {{ {of_generators} }} }}"
    )
}
