"""Drawing code for the lessons. It is not public: it changes when a lesson does."""
