//! A statement with its values, and the rows that it gives, as the driver has them.

use scrumline_core::Result;
use tokio_postgres::types::{ToSql, Type};

use crate::db::value::{Column, Columns, Param, damaged};

pub(super) type Rows = Vec<tokio_postgres::Row>;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Statement {
    pub sql: String,
    pub params: Vec<Param<'static>>,
}

impl Statement {
    pub fn new(sql: &str, params: &[Param]) -> Self {
        Self {
            sql: sql.to_owned(),
            params: params.iter().cloned().map(Param::into_owned).collect(),
        }
    }
}

pub(super) fn types(params: &[Param]) -> Vec<Type> {
    let type_of = |param: &Param| match param {
        Param::Integer(_) => Type::INT8,
        Param::Text(_) => Type::TEXT,
    };
    params.iter().map(type_of).collect()
}

pub(super) fn values<'a>(params: &'a [Param]) -> Vec<&'a (dyn ToSql + Sync)> {
    let value_of = |param: &'a Param| -> &'a (dyn ToSql + Sync) {
        match param {
            Param::Integer(number) => number,
            Param::Text(text) => text,
        }
    };
    params.iter().map(value_of).collect()
}

pub(super) fn typed<'a>(params: &'a [Param]) -> Vec<(&'a (dyn ToSql + Sync), Type)> {
    values(params).into_iter().zip(types(params)).collect()
}

impl Columns for tokio_postgres::Row {
    fn column(&self, index: usize) -> Result<Column<'_>> {
        let column = match self.columns().get(index).map(tokio_postgres::Column::type_) {
            Some(&Type::INT8) => self
                .try_get::<_, Option<i64>>(index)
                .map(|number| number.map(Column::Integer)),
            Some(&Type::INT4) => self
                .try_get::<_, Option<i32>>(index)
                .map(|number| number.map(|n| Column::Integer(n.into()))),
            _ => self
                .try_get::<_, Option<&str>>(index)
                .map(|text| text.map(Column::Text)),
        };
        Ok(column.map_err(damaged)?.unwrap_or(Column::Null))
    }
}
