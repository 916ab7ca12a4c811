package lending;

public record Loan(String title, int days) {}
