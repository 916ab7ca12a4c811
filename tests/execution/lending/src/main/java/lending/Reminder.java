package lending;

public record Reminder(String title, int daysLate) {}
