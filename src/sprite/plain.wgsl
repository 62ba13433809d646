fn shade(fragment: Fragment) -> vec4f {
    return fragment.color;
}
