"""The file formats: conversion of bytes or Python objects to Records."""
