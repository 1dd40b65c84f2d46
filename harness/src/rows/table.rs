//! Rows of typed values under named columns.

/// One cell.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// Nothing: null in JSON.
    Empty,
    /// A count.
    Int(u128),
    /// A finite number.
    Float(f64),
    /// A flag.
    Bool(bool),
    /// Words.
    Text(String),
}

macro_rules! value_from {
    ($($type:ty => |$value:ident| $cell:expr,)*) => {$(
        impl From<$type> for Value {
            fn from($value: $type) -> Self {
                $cell
            }
        }
    )*};
}

value_from! {
    u32 => |count| Self::Int(count.into()),
    u64 => |count| Self::Int(count.into()),
    u128 => |count| Self::Int(count),
    usize => |count| Self::Int(count as u128),
    f64 => |number| Self::Float(number),
    bool => |flag| Self::Bool(flag),
    &str => |text| Self::Text(text.into()),
    String => |text| Self::Text(text),
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Empty, Into::into)
    }
}

/// What a command prints.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    /// The fields' names.
    pub columns: Vec<&'static str>,
    /// One value for each column in each row.
    pub rows: Vec<Vec<Value>>,
}

impl Table {
    /// A table of rows that each name their fields, all in the same order. See [`row!`](crate::row).
    pub fn of(rows: impl IntoIterator<Item = Vec<(&'static str, Value)>>) -> Self {
        let mut table = Self::default();
        for row in rows {
            let (columns, values) = row.into_iter().unzip();
            table.columns = columns;
            table.rows.push(values);
        }
        table
    }
}

/// A row for [`Table::of`]: `row!["n" => 3_usize, "exact" => true]`.
#[macro_export]
macro_rules! row {
    ($($field:literal => $value:expr),* $(,)?) => { vec![$(($field, $crate::rows::Value::from($value))),*] };
}
