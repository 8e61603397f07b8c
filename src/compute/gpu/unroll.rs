//! Writes out marked loops. Their arrays then stay in registers, which naga's bounds on loops
//! would prevent.

const MARK: &str = "++) { // unrolled";

/// Replaces each `for (var i = 0u; i < COUNT; i++) { // unrolled` by copies of its body.
/// `COUNT` is one of `constants`.
pub fn unroll(source: &str, constants: &[(String, u32)]) -> String {
    let Some(mark) = source.find(MARK) else {
        return source.to_owned();
    };
    let start = source[..mark].rfind("for (").expect("the mark ends a loop's head");
    let words: Vec<_> =
        source[start..mark].split([' ', ';']).filter(|word| !word.is_empty()).collect();
    let ["for", "(var", index, "=", "0u", _, "<", limit, _] = words[..] else {
        panic!("cannot unroll {words:?}");
    };
    let (_, count) =
        constants.iter().find(|(name, _)| name == limit).expect("the limit is a constant");
    let rest = &source[mark + MARK.len()..];
    let mut depth = 1;
    let end = rest.find(|character| {
        depth += i32::from(character == '{') - i32::from(character == '}');
        depth == 0
    });
    let (body, after) = rest.split_at(end.expect("braces are balanced") + 1);
    let body = unroll(body, constants);
    let copies: String =
        (0..*count).map(|value| format!("{{ const {index} = {value}u;{body}\n")).collect();
    [&source[..start], &copies, &unroll(after, constants)].concat()
}
