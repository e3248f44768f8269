"""The paper's ten tables and nine figures."""
