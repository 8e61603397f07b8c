//! A Vulkan driver for the tests: lavapipe, which calls itself a discrete GPU.
//!
//! `LAVAPIPE` is the real driver's path. With `LOSE_AT=n`, the device is lost from its nth submission
//! or wait on, as after a reset.

use std::collections::BTreeMap;
use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::mem::transmute_copy;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{LazyLock, Mutex};

/// A handle, a pointer or a function.
type Word = usize;

const DISCRETE_GPU: u32 = 2;
const DEVICE_LOST: i32 = -4;
/// Where `deviceType` lies among the 32-bit words of `VkPhysicalDeviceProperties`, and of its second form.
const TYPE_AT: [usize; 2] = [4, 8];

unsafe extern "C" {
    fn dlopen(path: *const c_char, flags: c_int) -> *mut c_void;
    fn dlsym(library: *mut c_void, name: *const c_char) -> Word;
}

/// Lavapipe's functions, by the address of the one that stands in for each.
static REPLACED: Mutex<BTreeMap<Word, Word>> = Mutex::new(BTreeMap::new());
static CALLS: AtomicU32 = AtomicU32::new(0);
static LOSE_AT: LazyLock<u32> =
    LazyLock::new(|| std::env::var("LOSE_AT").map_or(u32::MAX, |call| call.parse().unwrap()));

fn exported<F>(name: &CStr) -> F {
    const RTLD_NOW: c_int = 2;
    let path = CString::new(std::env::var("LAVAPIPE").unwrap()).unwrap();
    // SAFETY: each caller names the type that Vulkan gives the function.
    unsafe { transmute_copy(&dlsym(dlopen(path.as_ptr(), RTLD_NOW), name.as_ptr())) }
}

fn replaced_by<F>(stand_in: *const ()) -> F {
    // SAFETY: as above.
    unsafe { transmute_copy(&REPLACED.lock().unwrap()[&(stand_in as Word)]) }
}

fn is_lost() -> bool {
    CALLS.fetch_add(1, Ordering::Relaxed) + 1 >= *LOSE_AT
}

extern "C" fn properties<const FORM: usize>(device: Word, words: *mut u32) {
    replaced_by::<extern "C" fn(Word, *mut u32)>(properties::<FORM> as _)(device, words);
    // SAFETY: lavapipe has just filled the structure.
    unsafe { words.add(TYPE_AT[FORM]).write(DISCRETE_GPU) }
}

extern "C" fn submit(queue: Word, count: u32, submissions: Word, fence: u64) -> i32 {
    let real = replaced_by::<extern "C" fn(Word, u32, Word, u64) -> i32>(submit as _);
    if !is_lost() {
        return real(queue, count, submissions, fence);
    }
    // A lost card does no more, but lavapipe could still be compiling a shader as the process ends.
    wait_idle(queue);
    DEVICE_LOST
}

extern "C" fn wait_idle(queue: Word) -> i32 {
    replaced_by::<extern "C" fn(Word) -> i32>(wait_idle as _)(queue)
}

extern "C" fn wait(device: Word, semaphores: Word, timeout: u64) -> i32 {
    let real = replaced_by::<extern "C" fn(Word, Word, u64) -> i32>(wait as _);
    // Lavapipe must be done with the buffers before they are freed.
    let status = real(device, semaphores, timeout);
    if is_lost() { DEVICE_LOST } else { status }
}

type Lookup = extern "C" fn(Word, *const c_char) -> Word;

fn look_up(real_lookup: Lookup, owner: Word, name: *const c_char) -> Word {
    let real = real_lookup(owner, name);
    // SAFETY: the loader passes a C string.
    let name = unsafe { CStr::from_ptr(name) }.to_str().unwrap();
    let stand_in: *const () = match name.trim_end_matches("KHR") {
        _ if real == 0 => return 0,
        "vkGetDeviceProcAddr" => device_function as _,
        "vkGetPhysicalDeviceProperties" => properties::<0> as _,
        "vkGetPhysicalDeviceProperties2" => properties::<1> as _,
        "vkQueueSubmit" => submit as _,
        "vkQueueWaitIdle" => wait_idle as _,
        "vkWaitSemaphores" => wait as _,
        _ => return real,
    };
    REPLACED.lock().unwrap().insert(stand_in as Word, real);
    stand_in as Word
}

extern "C" fn device_function(device: Word, name: *const c_char) -> Word {
    look_up(replaced_by(device_function as _), device, name)
}

#[unsafe(export_name = "vk_icdGetInstanceProcAddr")]
extern "C" fn instance_function(instance: Word, name: *const c_char) -> Word {
    look_up(exported(c"vk_icdGetInstanceProcAddr"), instance, name)
}

#[unsafe(export_name = "vk_icdGetPhysicalDeviceProcAddr")]
extern "C" fn physical_device_function(instance: Word, name: *const c_char) -> Word {
    look_up(exported(c"vk_icdGetPhysicalDeviceProcAddr"), instance, name)
}

#[unsafe(export_name = "vk_icdNegotiateLoaderICDInterfaceVersion")]
extern "C" fn negotiate(version: *mut u32) -> i32 {
    if let Ok(words) = std::env::var("LAST_WORDS") {
        eprintln!("{words}");
        std::process::abort();
    }
    exported::<extern "C" fn(*mut u32) -> i32>(c"vk_icdNegotiateLoaderICDInterfaceVersion")(version)
}
