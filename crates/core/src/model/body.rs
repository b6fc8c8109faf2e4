use std::{borrow::Cow, fmt, sync::Arc};

/// A text that may be large, and need not be in memory until it is drawn.
///
/// ```
/// use toolfold_core::{Body, Call, Layout, Status};
///
/// let contents = Body::lazy(|| unreachable!("a folded result is never fetched"));
/// let read = Call::new("1").name("ReadFile").status(Status::Succeeded).output(contents);
/// assert_eq!(Layout::new(80).group([read])[0].text(), "✓ Read 1 file");
/// ```
#[derive(Clone)]
pub struct Body(Storage);

#[derive(Clone)]
enum Storage {
    Loaded(Arc<String>),
    Lazy(Arc<dyn Fn() -> String + Send + Sync>),
}

impl Body {
    /// A text that `fetch` produces each time it is needed, which may be never.
    pub fn lazy(fetch: impl Fn() -> String + Send + Sync + 'static) -> Self {
        Self(Storage::Lazy(Arc::new(fetch)))
    }

    pub(crate) fn shared(text: Arc<String>) -> Self {
        Self(Storage::Loaded(text))
    }

    pub(crate) fn load(&self) -> Arc<String> {
        match &self.0 {
            Storage::Loaded(text) => Arc::clone(text),
            Storage::Lazy(fetch) => Arc::new(fetch()),
        }
    }

    pub(crate) fn text(&self) -> Cow<'_, str> {
        match &self.0 {
            Storage::Loaded(text) => Cow::Borrowed(text),
            Storage::Lazy(fetch) => Cow::Owned(fetch()),
        }
    }

    pub(crate) fn append(&mut self, more: &str) {
        if let Storage::Lazy(_) = self.0 {
            self.0 = Storage::Loaded(self.load());
        }
        if let Storage::Loaded(text) = &mut self.0 {
            Arc::make_mut(text).push_str(more);
        }
    }
}

impl From<String> for Body {
    fn from(text: String) -> Self {
        Self(Storage::Loaded(Arc::new(text)))
    }
}

impl From<&str> for Body {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl fmt::Debug for Body {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Storage::Loaded(text) => text.fmt(f),
            Storage::Lazy(_) => f.write_str("<lazy>"),
        }
    }
}
