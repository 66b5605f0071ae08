//! Reflects a [`DefName`] as one value, but describes it as a wrapper round a `String`. Editors build
//! their forms from the description, and have none for a type that the derive calls opaque.

use std::{any::Any, fmt};

use bevy::{
    prelude::*,
    reflect::{
        ApplyError, GetTypeRegistration, ReflectCloneError, ReflectFromPtr, ReflectFromReflect,
        ReflectMut, ReflectOwned, ReflectRef, TypeInfo, TypeRegistration, TypeRegistry, Typed,
        UnnamedField, tuple_struct::TupleStructInfo, utility::NonGenericTypeInfoCell,
    },
};

use super::DefName;

impl Typed for DefName {
    fn type_info() -> &'static TypeInfo {
        static INFO: NonGenericTypeInfoCell = NonGenericTypeInfoCell::new();
        INFO.get_or_set(|| {
            TypeInfo::TupleStruct(TupleStructInfo::new::<Self>(&[UnnamedField::new::<String>(0)]))
        })
    }
}

impl GetTypeRegistration for DefName {
    fn get_type_registration() -> TypeRegistration {
        use bevy::reflect::FromType;
        let mut registration = TypeRegistration::of::<Self>();
        registration.insert::<ReflectFromPtr>(FromType::<Self>::from_type());
        registration.insert::<ReflectFromReflect>(FromType::<Self>::from_type());
        registration.insert::<ReflectDefault>(FromType::<Self>::from_type());
        registration.insert::<ReflectSerialize>(FromType::<Self>::from_type());
        registration.insert::<ReflectDeserialize>(FromType::<Self>::from_type());
        registration
    }

    fn register_type_dependencies(registry: &mut TypeRegistry) {
        registry.register::<String>();
    }
}

impl FromReflect for DefName {
    fn from_reflect(value: &dyn PartialReflect) -> Option<Self> {
        let text = || value.try_downcast_ref::<String>().map(|text| Self::new(text));
        value.try_downcast_ref().copied().or_else(text)
    }
}

/// Methods that only hand `self` on, as some other kind of pointer.
macro_rules! hand_on {
    ($($name:ident($($this:tt)+) -> $output:ty = $value:expr;)+) => {
        $(fn $name($($this)+) -> $output { $value })+
    };
}

impl PartialReflect for DefName {
    hand_on! {
        into_partial_reflect(self: Box<Self>) -> Box<dyn PartialReflect> = self;
        as_partial_reflect(&self) -> &dyn PartialReflect = self;
        as_partial_reflect_mut(&mut self) -> &mut dyn PartialReflect = self;
        try_into_reflect(self: Box<Self>) -> Result<Box<dyn Reflect>, Box<dyn PartialReflect>> = Ok(self);
        try_as_reflect(&self) -> Option<&dyn Reflect> = Some(self);
        try_as_reflect_mut(&mut self) -> Option<&mut dyn Reflect> = Some(self);
        reflect_ref(&self) -> ReflectRef<'_> = ReflectRef::Opaque(self);
        reflect_mut(&mut self) -> ReflectMut<'_> = ReflectMut::Opaque(self);
        reflect_owned(self: Box<Self>) -> ReflectOwned = ReflectOwned::Opaque(self);
        reflect_clone(&self) -> Result<Box<dyn Reflect>, ReflectCloneError> = Ok(Box::new(*self));
    }

    fn get_represented_type_info(&self) -> Option<&'static TypeInfo> {
        Some(Self::type_info())
    }

    fn try_apply(&mut self, value: &dyn PartialReflect) -> Result<(), ApplyError> {
        *self = Self::from_reflect(value).ok_or_else(|| ApplyError::MismatchedTypes {
            from_type: value.reflect_type_path().into(),
            to_type: Self::type_path().into(),
        })?;
        Ok(())
    }

    fn reflect_partial_eq(&self, value: &dyn PartialReflect) -> Option<bool> {
        Some(value.try_downcast_ref::<Self>() == Some(self))
    }

    fn debug(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

impl Reflect for DefName {
    hand_on! {
        into_any(self: Box<Self>) -> Box<dyn Any> = self;
        as_any(&self) -> &dyn Any = self;
        as_any_mut(&mut self) -> &mut dyn Any = self;
        into_reflect(self: Box<Self>) -> Box<dyn Reflect> = self;
        as_reflect(&self) -> &dyn Reflect = self;
        as_reflect_mut(&mut self) -> &mut dyn Reflect = self;
    }

    fn set(&mut self, value: Box<dyn Reflect>) -> Result<(), Box<dyn Reflect>> {
        *self = value.take()?;
        Ok(())
    }
}
