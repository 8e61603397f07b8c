//! For tests: a struct's fields must lie where a shader reads them.

/// The members of the `Parameters` that a shader declares, and where they lie.
pub fn members(shader: &str) -> Vec<(String, usize)> {
    let declaration = &shader[shader.find("struct Parameters").unwrap()..];
    let module =
        naga::front::wgsl::parse_str(&declaration[..=declaration.find('}').unwrap()]).unwrap();
    let Some((_, naga::Type { inner: naga::TypeInner::Struct { members, .. }, .. })) =
        module.types.iter().last()
    else {
        panic!("the struct is the last type");
    };
    members.iter().map(|member| (member.name.clone().unwrap(), member.offset as usize)).collect()
}

macro_rules! assert_offsets {
    ($shader:literal, $type:ty: $($field:ident),*) => {
        assert_eq!(
            crate::compute::gpu::offsets::members(include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/", $shader))),
            [$((stringify!($field).to_owned(), std::mem::offset_of!($type, $field))),*]
        )
    };
}
pub(crate) use assert_offsets;
