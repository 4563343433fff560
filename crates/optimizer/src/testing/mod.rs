//! Running candidates on concrete inputs. It rejects wrong ones quickly, and proves nothing.

pub(crate) mod sandbox;
pub(crate) mod suite;
pub(crate) mod tester;
pub(crate) mod trial;
pub(crate) mod view;
