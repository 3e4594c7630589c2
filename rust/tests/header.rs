//! `sys.rs` says what `cutwater.h` says. A failure prints the declarations to add.

const HEADER: &str = include_str!("../../include/cutwater.h");
const SYS: &str = concat!(include_str!("../src/sys.rs"), include_str!("../src/sys/types.rs"));

/// The text on one line, without its comments.
fn code(text: &str) -> String {
    let lines = text.lines().map(|line| line.split("//").next().unwrap_or_default());
    lines.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
}

/// Without what rustfmt may change.
fn squeezed(text: &str) -> String {
    text.replace(' ', "").replace(",)", ")").replace(",>", ">")
}

fn rust_type(c: &str) -> String {
    let c = c.trim();
    if let Some(pointee) = c.strip_suffix('*').map(str::trim) {
        let inner = pointee.strip_suffix("const");
        return match inner.or(pointee.strip_prefix("const ").filter(|rest| !rest.contains('*'))) {
            Some(constant) => format!("*const {}", rust_type(constant)),
            None => format!("*mut {}", rust_type(pointee)),
        };
    }
    match c.trim_start_matches("struct ") {
        name @ ("void" | "char" | "int") => format!("c_{name}"),
        "double" => "f64".into(),
        "int32_t" => "i32".into(),
        "int64_t" => "i64".into(),
        "uint64_t" => "u64".into(),
        name => name.into(),
    }
}

/// Splits `const char* name` into its type and its name.
fn declarator(c: &str) -> (&str, &str) {
    c.trim().rsplit_once(' ').expect("a type and a name")
}

fn rust_parameter(c: &str) -> String {
    match c.split_once("(*") {
        Some((result, rest)) => {
            let (name, parameters) = rest.split_once(')').expect("a pointer to a function");
            format!("{name}: Option<unsafe extern \"C\" fn{}>", rust_signature(result, parameters))
        }
        None => format!("{}: {}", declarator(c).1, rust_type(declarator(c).0)),
    }
}

/// `parameters` has its parentheses.
fn rust_signature(result: &str, parameters: &str) -> String {
    let mut depth = 0;
    let outermost_comma = |character| {
        depth += i32::from(character == '(') - i32::from(character == ')');
        character == ',' && depth == 0
    };
    let each = parameters[1..parameters.len() - 1].split(outermost_comma).filter(|&text| text != "void");
    let arrow = if result.trim() == "void" { String::new() } else { format!(" -> {}", rust_type(result)) };
    format!("({}){arrow}", each.map(rust_parameter).collect::<Vec<_>>().join(", "))
}

/// Each function of a header, as Rust declares it.
fn functions(header: &str) -> Vec<String> {
    let translate = |rest: &str| {
        let declaration = rest.split(';').next().unwrap_or_default();
        let (start, parameters) = declaration.split_at(declaration.find('(').expect("a function"));
        let (result, name) = declarator(start);
        format!("pub fn {name}{};", rust_signature(result, parameters))
    };
    let header = code(&header.replace("#define CW_API", ""));
    header.split("CW_API ").skip(1).map(translate).collect()
}

/// Each status and each member of a plain enum, as the end of a line of Rust: its name and its value.
fn constants(header: &str) -> Vec<(String, i32)> {
    let header = code(header);
    let statuses = header.split(" X(").skip(1).filter_map(|row| row.split(')').next()?.split_once(", "));
    let mut all: Vec<_> = statuses.map(|(name, number)| (name.to_owned(), number.parse().unwrap())).collect();
    let bodies = header.split("enum {").skip(1).filter_map(|rest| rest.split('}').next());
    for body in bodies.filter(|body| !body.contains('(')) {
        let mut next = 0;
        for member in body.split(',').map(str::trim) {
            let (name, value) = member
                .split_once(" = ")
                .map_or((member, next), |(name, value)| (name, value.parse().unwrap()));
            all.push((name.into(), value));
            next = value + 1;
        }
    }
    all
}

fn lacking(header: &str) -> Vec<String> {
    let declared = squeezed(&code(SYS));
    let constants =
        constants(header).into_iter().map(|(name, value)| format!("pub const {name}: i32 = {value};"));
    constants.chain(functions(header)).filter(|wanted| !declared.contains(&squeezed(wanted))).collect()
}

#[test]
fn sys_has_each_function_and_constant_of_the_header() {
    let lacking = lacking(HEADER);
    assert!(lacking.is_empty(), "Add these to src/sys.rs or src/sys/types.rs:\n{}", lacking.join("\n"));
}

#[test]
fn sys_has_no_function_that_the_header_lacks() {
    assert_eq!(SYS.matches("pub fn ").count(), functions(HEADER).len());
}

#[test]
fn a_new_function_and_a_changed_one_are_noticed() {
    let grown = format!("{HEADER}\nCW_API cw_status cw_new(const char* const* names, double* out);");
    assert_eq!(lacking(&grown), ["pub fn cw_new(names: *const *const c_char, out: *mut f64) -> cw_status;"]);
    let changed = HEADER.replace("cw_device_count(int32_t*", "cw_device_count(int64_t*");
    assert_eq!(lacking(&changed), ["pub fn cw_device_count(count: *mut i64) -> cw_status;"]);
}
