//! Field access must agree with rustc, which skips a private field and follows `Deref` to another of the same name.

use warpsmith::prelude::*;

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
pub struct Inner {
    pub secret: u32,
    pub near: u32,
}

mod outer {
    pub mod middle {
        use super::super::Inner;
        use warpsmith::prelude::*;

        #[derive(Clone, Copy, DeviceCopy)]
        #[repr(C)]
        pub struct Wrapper {
            secret: u32,
            pub(super) near: u32,
            pub(in crate::fields) far: u32,
            pub(crate) inner: Inner,
        }

        impl std::ops::Deref for Wrapper {
            type Target = Inner;

            fn deref(&self) -> &Inner {
                &self.inner
            }
        }

        #[device]
        pub fn wrap(x: u32) -> Wrapper {
            Wrapper { secret: x, near: x + 1, far: x + 2, inner: Inner { secret: x + 3, near: x + 4 } }
        }

        pub mod below {
            #[warpsmith::device]
            pub fn secret(wrapper: super::Wrapper) -> u32 {
                wrapper.secret
            }
        }
    }

    #[warpsmith::device]
    pub fn near(wrapper: middle::Wrapper) -> u32 {
        wrapper.near
    }
}

use outer::middle::{below, wrap};

gives! {
    fn each_field_where_it_is_visible(out: &mut [u32]) = [10, 11, 12, 13], {
        let wrapper = wrap(10);
        (out[0], out[1]) = (below::secret(wrapper), outer::near(wrapper));
        (out[2], out[3]) = (wrapper.far, wrapper.inner.secret);
    }
}

fails! {
    past_a_private_field: "the field `secret` cannot be reached", |x| wrap(x).secret + 1;
    past_a_restricted_field: "the field `near` cannot be reached", |x| wrap(x).near + 1;
}
